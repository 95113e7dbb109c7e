/** Graphs of named operators: their structure, their types, and running them. */
@NullMarked
package dev.hadron.internal.symbol;

import org.jspecify.annotations.NullMarked;
