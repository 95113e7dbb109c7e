package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;

/**
 * A loop or a branch. It is never part of a plan: a graph that has one is cut around it, and the
 * caller's thread steers. So a pass over such a graph must leave it whole, and never evaluate or
 * merge it.
 */
public interface Control extends Op {}
