package dev.hadron.internal.compile.plan;

import dev.hadron.internal.ir.Layout;

/**
 * Where a value lies during a run.
 *
 * @param slot the plan's inputs come first, then its results, then its arena
 * @param offset in elements, from the first element of the slot
 */
public record Place(int slot, Layout layout, long offset) {}
