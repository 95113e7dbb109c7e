/** Reading and writing by position: index arrays, masks and NumPy's subscripts. */
@NullMarked
package dev.hadron.internal.ops.index;

import org.jspecify.annotations.NullMarked;
