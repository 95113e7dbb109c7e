package dev.hadron.dnnl.internal.pipeline;

import dev.hadron.internal.backend.Launch;
import java.util.List;

/** One part of a pipeline. It keeps no state of a run, so lanes can share it. */
@FunctionalInterface
public interface Stage {
  void run(Launch launch);

  static Stage inOrder(List<Stage> stages) {
    List<Stage> all = List.copyOf(stages);
    return launch -> all.forEach(stage -> stage.run(launch));
  }
}
