/**
 * Whole workloads, written as a user would write them, and timed for comparison with other engines.
 */
@NullMarked
package dev.hadron.benchmarks;

import org.jspecify.annotations.NullMarked;
