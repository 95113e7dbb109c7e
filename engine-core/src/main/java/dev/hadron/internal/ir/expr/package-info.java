/** Pointwise formulas as data. Loops, generated code and derivatives all come from them. */
@NullMarked
package dev.hadron.internal.ir.expr;

import org.jspecify.annotations.NullMarked;
