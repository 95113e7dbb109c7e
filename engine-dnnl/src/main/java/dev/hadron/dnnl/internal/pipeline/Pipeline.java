package dev.hadron.dnnl.internal.pipeline;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.base.Counted;

/** The native objects that compute one signature. The cache holds it, and so does each run. */
public final class Pipeline extends Counted {
  private final Stage stages;
  private final String implementation;
  private final long workspaceBytes;
  private final Runnable destructor;

  Pipeline(Stage stages, String implementation, long workspaceBytes, Runnable destructor) {
    this.stages = stages;
    this.implementation = implementation;
    this.workspaceBytes = workspaceBytes;
    this.destructor = destructor;
  }

  public String implementation() {
    return implementation;
  }

  public long workspaceBytes() {
    return workspaceBytes;
  }

  public void run(Launch launch) {
    stages.run(launch);
  }

  @Override
  protected void dispose() {
    destructor.run();
  }
}
