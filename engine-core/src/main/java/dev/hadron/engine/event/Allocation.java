package dev.hadron.engine.event;

import dev.hadron.Context;

/**
 * A piece of storage that has been taken from a device's pool. Compared by identity. Only Hadron
 * implements it.
 */
public interface Allocation {
  /** Returns the device. */
  Context context();

  /** Returns the size that was asked for. */
  long requestedBytes();

  /** Returns the size of the pooled block that holds it. */
  long actualBytes();
}
