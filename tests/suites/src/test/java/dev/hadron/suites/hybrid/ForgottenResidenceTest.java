package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertValues;

import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.runtime.Residence;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.Tracing;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Not under the test kit, which would count what is forgotten here as a leak. */
@Isolated
class ForgottenResidenceTest {
  private static final long ARENA_BYTES = 2048 * 2048 * Float.BYTES;

  @Test
  void itsArenaIsReclaimedWhenMemoryRunsShort() {
    long budget = Memory.stats(Context.cpu()).budgetBytes();
    Memory.setBudget(Context.cpu(), Functions.liveBytes() + 3 * ARENA_BYTES);
    try (var _ = Scope.open()) {
      List<NDArray> column = List.of(NDArray.ones(2048, 1));
      Graph graph =
          Tracing.of(column, x -> List.of(x.getFirst().mul(x.getFirst().transpose()).max()))
              .graph();
      for (int i = 0; i < 8; i++) {
        Call call = new Residence(true, true).adopt(new Call("outer product", graph));
        assertValues(Tracing.run(call, column, List.of()).getFirst(), 1);
      }
    } finally {
      Memory.setBudget(Context.cpu(), budget);
    }
  }
}
