package dev.hadron.profiler.internal.jvm;

import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.Allocation;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.internal.base.Site;
import dev.hadron.internal.engine.event.ApiCall;
import dev.hadron.internal.engine.event.KernelRun;
import dev.hadron.internal.engine.event.Outline;
import dev.hadron.internal.engine.event.TaskRun;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.memory.Storage;
import dev.hadron.profiler.internal.trace.Exit;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** Passes what the engine does to Flight Recorder, which reads the events' fields by reflection. */
final class FlightEvents implements EngineListener {
  @Category("Hadron")
  @StackTrace(false)
  abstract static class Named extends Event {
    @Label("Name")
    String name = "";

    @Label("Block")
    String block = "";

    @Label("Device")
    String device = "";

    Exit start(Activity activity, Site site) {
      name = activity.name();
      block = site.path();
      device = activity.context().toString();
      begin();
      return this::commit;
    }
  }

  @Name("dev.hadron.Task")
  @Label("Task")
  static final class TaskEvent extends Named {
    @Label("Time Queued")
    @Timespan
    long queued;
  }

  @Name("dev.hadron.Kernel")
  @Label("Kernel")
  static final class KernelEvent extends Named {
    @Label("Back End")
    String backend = "";

    @Label("Inputs")
    String inputs = "";
  }

  @Name("dev.hadron.Call")
  @Label("API Call")
  static final class CallEvent extends Named {}

  @Name("dev.hadron.Allocation")
  @Label("Allocation")
  @StackTrace(true)
  @Enabled(false)
  static final class AllocationEvent extends Named {
    @Label("Size")
    @DataAmount
    long bytes;
  }

  @Override
  public @Nullable Exit onEnter(Activity activity) {
    return switch (activity) {
      case TaskRun task -> {
        var event = new TaskEvent();
        event.queued = task.queuedNanos();
        yield event.start(task, task.site());
      }
      case KernelRun run -> {
        Outline outline = run.task().outline();
        Outline.Kernel kernel = outline.kernels().get(run.position());
        var event = new KernelEvent();
        event.backend = kernel.implementation();
        event.inputs = kernel.inputs();
        yield event.start(
            run,
            run.task()
                .site()
                .resolve(outline.operators().get(kernel.operators().getFirst()).site()));
      }
      case ApiCall call -> new CallEvent().start(call, call.site());
      default -> null;
    };
  }

  @Override
  public void onAllocate(Allocation allocation) {
    var event = new AllocationEvent();
    if (event.isEnabled()) {
      Purpose purpose = ((Storage) allocation).purpose();
      event.name = purpose.operator();
      event.block = purpose.site().path();
      event.device = allocation.context().toString();
      event.bytes = allocation.requestedBytes();
      event.commit();
    }
  }
}
