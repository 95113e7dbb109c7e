/** Turns traced functions into graphs of named operators, which hold for other sizes too. */
@NullMarked
package dev.hadron.internal.symbol.export;

import org.jspecify.annotations.NullMarked;
