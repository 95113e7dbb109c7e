/** From a graph to an immutable plan: kernels, layouts and a place for every value. */
@NullMarked
package dev.hadron.internal.compile.plan;

import org.jspecify.annotations.NullMarked;
