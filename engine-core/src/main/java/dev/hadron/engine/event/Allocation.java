package dev.hadron.engine.event;

import dev.hadron.Context;

/**
 * A piece of storage that has been taken from a device's pool.
 *
 * @param id a number that no other storage has had
 * @param device the device
 * @param requestedBytes the size that was asked for
 * @param actualBytes the size of the pooled block that holds it
 */
public record Allocation(long id, Context device, long requestedBytes, long actualBytes) {}
