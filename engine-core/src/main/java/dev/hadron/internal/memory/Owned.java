package dev.hadron.internal.memory;

/**
 * What an array handle keeps alive. It must not refer to the handle, or that could never be
 * collected.
 */
public interface Owned {
  /** Gives up its resources. Safe to call more than once, and from any thread. */
  void close();
}
