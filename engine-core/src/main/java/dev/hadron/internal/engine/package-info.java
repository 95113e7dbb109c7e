/** The dependency engine's machinery: variable queues, workers and failures. */
@NullMarked
package dev.hadron.internal.engine;

import org.jspecify.annotations.NullMarked;
