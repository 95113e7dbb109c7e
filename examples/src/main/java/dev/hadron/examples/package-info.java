/** Complete programs, each run by {@code examples/run NAME}. */
@NullMarked
package dev.hadron.examples;

import org.jspecify.annotations.NullMarked;
