/** Tables and drawings of graphs. */
@NullMarked
package dev.hadron.internal.symbol.report;

import org.jspecify.annotations.NullMarked;
