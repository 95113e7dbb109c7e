/** Graphs with their parameters: matching, loading and saving the two files. */
@NullMarked
package dev.hadron.internal.symbol.model;

import org.jspecify.annotations.NullMarked;
