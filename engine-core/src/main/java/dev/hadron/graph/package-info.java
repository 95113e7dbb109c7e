/** Static graphs: symbols, their executors, and loops and branches that graphs can hold. */
@NullMarked
package dev.hadron.graph;

import org.jspecify.annotations.NullMarked;
