package dev.hadron.dnnl.internal;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.base.Counted;
import java.util.List;

/** The native objects that compute one signature. The cache holds it, and so does each run. */
final class Pipeline extends Counted {
  private final List<Stage> stages;
  private final String implementation;
  private final long workspaceBytes;
  private final Runnable destructor;

  Pipeline(List<Stage> stages, String implementation, long workspaceBytes, Runnable destructor) {
    this.stages = stages;
    this.implementation = implementation;
    this.workspaceBytes = workspaceBytes;
    this.destructor = destructor;
  }

  String implementation() {
    return implementation;
  }

  long workspaceBytes() {
    return workspaceBytes;
  }

  void run(Library library, Launch launch) {
    for (Stage stage : stages) {
      stage.run(library, launch);
    }
  }

  @Override
  protected void dispose() {
    destructor.run();
  }
}
