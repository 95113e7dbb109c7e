/**
 * Runs pointwise programs on tiles: interpreted at first, and as generated vector code once hot.
 */
@NullMarked
package dev.hadron.internal.jvm.pointwise;

import org.jspecify.annotations.NullMarked;
