/** Families of operators that are not methods of an array. */
@NullMarked
package dev.hadron.ops;

import org.jspecify.annotations.NullMarked;
