/** Graphs of operators, and the two operators that say what is written in place. */
@NullMarked
package dev.hadron.internal.ir.graph;

import org.jspecify.annotations.NullMarked;
