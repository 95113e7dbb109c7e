package dev.hadron.internal.ops.symbolic;

import dev.hadron.NDArray;
import java.util.List;

/** What a vertex does. Immutable. */
public interface Operation {
  String name();

  /** Calls it on arrays that have types: stored or traced ones. */
  List<NDArray> apply(List<NDArray> inputs);

  default Role role(int input) {
    return Role.DATA;
  }

  /** The end of an output's name, after the vertex's. */
  default String outputName(int output, int outputCount) {
    return outputCount == 1 ? "output" : "output" + output;
  }
}
