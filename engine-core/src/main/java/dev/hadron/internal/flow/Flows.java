package dev.hadron.internal.flow;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.ops.Temporaries;
import java.util.List;

/** Calls loops and branches on stored or traced arrays. */
public final class Flows {
  private Flows() {}

  public static List<NDArray> apply(Flow flow, List<Flow.Body> bodies, List<NDArray> operands) {
    Trace trace = Modes.current().trace();
    if (trace != null && !trace.isDefinition()) {
      return TracedFlow.emit(trace, flow, bodies, operands);
    }
    if (trace != null && !(flow instanceof Foreach)) {
      throw new IllegalStateException(
          flow.name()
              + ": an operator's definition is one plan, which cannot wait for a condition. Choose"
              + " values with NDArrays.where, or write a block.");
    }
    return Temporaries.aroundAll(() -> flow.run(bodies, operands));
  }
}
