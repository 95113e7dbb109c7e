/** Writes Chrome traces of what the engine runs. */
module dev.hadron.profiler {
  requires dev.hadron.core;
  requires com.fasterxml.jackson.core;

  exports dev.hadron.profiler;
}
