package dev.hadron.internal.engine.event;

import dev.hadron.Context;
import dev.hadron.engine.event.Activity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of a task's kernels, by its position in the task's outline.
 *
 * @param timed when it ran, if its device timed it. It is then reported after the fact.
 */
public record KernelRun(TaskRun task, int position, @Nullable Timed timed) implements Activity {
  /** Times on the clock of {@link TaskRun#now}. */
  public record Timed(long start, long end) {}

  @Override
  public Kind kind() {
    return Kind.OPERATOR;
  }

  @Override
  public String name() {
    return kernel().operatorNames();
  }

  @Override
  public Context context() {
    return task.context();
  }

  @Override
  public Map<String, String> details() {
    Outline.Kernel kernel = kernel();
    return Map.of(
        "kernel", kernel.name(),
        "implementation", kernel.implementation(),
        "inputs", kernel.inputs(),
        "outputs", kernel.outputs());
  }

  private Outline.Kernel kernel() {
    return task.outline().kernels().get(position);
  }
}
