package dev.hadron;

/** What a backward pass does to a gradient that is already there. */
public enum GradientMode {
  /** Replaces it. This is the default. */
  WRITE,
  /** Adds to it, until the user sets it to zero. */
  ADD
}
