/** Checks that the build runs on the whole repository. */
@NullMarked
package dev.hadron.ci;

import org.jspecify.annotations.NullMarked;
