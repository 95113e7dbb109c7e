/** NumPy's operators on whole arrays: views, reductions, products, sorting and sampling. */
@NullMarked
package dev.hadron.internal.ops.array;

import org.jspecify.annotations.NullMarked;
