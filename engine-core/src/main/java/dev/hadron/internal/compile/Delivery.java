package dev.hadron.internal.compile;

/** What a backward graph does with one input's gradient. */
public enum Delivery {
  /** Does not compute it. */
  SKIP,
  /** Has it as an output. */
  RETURN,
  /** Stores it in a target, which is one of the graph's inputs. */
  WRITE,
  /** Adds it to a target. */
  ADD
}
