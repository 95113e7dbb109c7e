/** Functions on arrays that are traced once and then run as one plan. */
@NullMarked
package dev.hadron.internal.hybrid;

import org.jspecify.annotations.NullMarked;
