package dev.hadron.internal.ops.symbolic;

/** One output of a vertex. */
public record Port(Vertex vertex, int output) {
  /**
   * A variable's own name, or MXNet's name for an operator's output, such as {@code fc1_output}.
   */
  public String name() {
    return vertex.isVariable()
        ? vertex.name()
        : vertex.name() + "_" + vertex.operation().outputName(output, vertex.outputCount());
  }
}
