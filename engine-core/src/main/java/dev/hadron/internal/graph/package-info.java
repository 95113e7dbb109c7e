/** The private side of the public graph classes. */
@NullMarked
package dev.hadron.internal.graph;

import org.jspecify.annotations.NullMarked;
