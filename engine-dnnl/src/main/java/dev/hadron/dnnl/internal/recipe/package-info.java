/** How each operator is computed with oneDNN's primitives, and when it is declined. */
@NullMarked
package dev.hadron.dnnl.internal.recipe;

import org.jspecify.annotations.NullMarked;
