package dev.hadron.internal.runtime;

import dev.hadron.Context;
import dev.hadron.HadronException;
import dev.hadron.internal.backend.Device;
import dev.hadron.internal.backend.KernelTimer;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Team;
import dev.hadron.internal.base.Lazy;
import dev.hadron.internal.compile.plan.Place;
import dev.hadron.internal.compile.plan.Plan;
import dev.hadron.internal.compile.plan.Step;
import dev.hadron.internal.engine.Access;
import dev.hadron.internal.engine.Job;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Role;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.internal.engine.event.KernelRun;
import dev.hadron.internal.engine.event.Outline;
import dev.hadron.internal.engine.event.TaskRun;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.memory.Storage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a plan, as one task. It holds all the storage that it touches until it has ended. */
final class PlanJob extends Job {
  private final Plan plan;
  private final Lazy<Outline> outline;
  private final Context context;
  private final List<Storage> held;

  /** For each of the plan's slots, its storage and the offset of its first element. */
  private final Storage[] slots;

  private final long[] offsets;
  private long reservedBytes;

  /** If so, a shutdown lets it finish: a hook could save weights of which half were updated. */
  private boolean writesInput;

  /** Allocates the results and the arena. If that fails, nothing is left held. */
  PlanJob(Compiled compiled, List<Tensor> inputs, Context context, @Nullable Resident resident) {
    super(compiled.plan().name(), context, Role.COMPUTE);
    plan = compiled.plan();
    outline = compiled.outline();
    this.context = context;
    slots = new Storage[inputs.size() + plan.results().size() + 1];
    offsets = new long[slots.length];
    held = new ArrayList<>(slots.length);
    try {
      for (int i = 0; i < inputs.size(); i++) {
        bindInput(i, inputs.get(i));
      }
      for (int i = 0; i < plan.results().size(); i++) {
        Plan.Result result = plan.results().get(i);
        var purpose =
            Purpose.ofResult(site.resolve(result.site()), result.operator(), differentiated);
        use(allocate(inputs.size() + i, result.bytes(), purpose).variable(), Access.OVERWRITE);
      }
      if (plan.arenaBytes() > 0) {
        bindArena(resident == null ? null : resident.acquireArena(context, plan.arenaBytes()));
      }
    } catch (Throwable thrown) {
      release();
      throw thrown;
    }
  }

  private void bindInput(int slot, Tensor input) {
    slots[slot] = input.storage();
    offsets[slot] = input.offset();
    Access access =
        switch (plan.uses().get(slot)) {
          case NONE -> null;
          case READ -> Access.READ;
          case WRITE -> input.fillsStorage() ? Access.OVERWRITE : Access.UPDATE;
          case READ_WRITE -> Access.UPDATE;
        };
    if (access != null) {
      writesInput |= access != Access.READ;
      held.add(input.retain().storage());
      use(input.storage().variable(), access);
    }
  }

  /** Takes over the reference to a kept arena, which other runs share, or else allocates one. */
  private void bindArena(@Nullable Storage kept) {
    if (kept == null) {
      allocate(
          slots.length - 1,
          plan.arenaBytes(),
          new Purpose(Purpose.Kind.WORKSPACE, site, plan.name(), false));
    } else {
      slots[slots.length - 1] = kept;
      held.add(kept);
      // A new one counts as work in flight, or ever larger shapes could queue an arena each.
      reservedBytes += kept.version() == 0 ? kept.requestedBytes() : 0;
      use(kept.variable(), Access.OVERWRITE);
    }
  }

  private Storage allocate(int slot, long bytes, Purpose purpose) {
    Storage storage = Devices.pool(context).allocate(bytes, purpose);
    slots[slot] = storage;
    held.add(storage);
    reservedBytes += bytes;
    return storage;
  }

  /** Returns new references to the outputs. Call it before the job is pushed. */
  List<Tensor> retainOutputs() {
    var outputs = new ArrayList<Tensor>(plan.outputs().size());
    for (Place place : plan.outputs()) {
      outputs.add(
          new Tensor(slots[place.slot()], place.layout(), offsets[place.slot()] + place.offset())
              .retain());
    }
    return outputs;
  }

  @Override
  protected long reservedBytes() {
    return reservedBytes;
  }

  @Override
  protected boolean isTiny() {
    return plan.isTiny();
  }

  @Override
  protected Outline outline() {
    return outline.get();
  }

  @Override
  protected void run(boolean onWorker, @Nullable TaskRun heard) {
    Device device = Devices.device(context);
    Team team = onWorker && !plan.isTiny() ? device.team() : Team.SERIAL;
    if (!plan.steps().isEmpty()) {
      device.submit(held, () -> runSteps(device, team, heard));
    }
  }

  private void runSteps(Device device, Team team, @Nullable TaskRun heard) {
    KernelTimer timer = heard == null ? null : device.newTimer().orElse(null);
    if (heard != null && timer != null) {
      runTimed(timer, team, heard);
      return;
    }
    for (int i = 0; i < plan.steps().size(); i++) {
      try (var _ =
          heard == null ? Listeners.Span.UNHEARD : Listeners.enter(new KernelRun(heard, i, null))) {
        run(plan.steps().get(i), team);
      }
    }
  }

  /** Waits for the device, so that the kernels are reported within their task. */
  private void runTimed(KernelTimer timer, Team team, TaskRun heard) {
    try (timer) {
      for (Step step : plan.steps()) {
        timer.mark();
        run(step, team);
      }
      timer.mark();
      long[] marks = timer.await();
      long began = TaskRun.now() - marks[marks.length - 1];
      for (int i = 0; i < plan.steps().size(); i++) {
        var timed = new KernelRun.Timed(began + marks[i], began + marks[i + 1]);
        Listeners.enter(new KernelRun(heard, i, timed)).close();
      }
    }
  }

  private void run(Step step, Team team) {
    if (!writesInput) {
      Scheduler.get().throwIfCancelling();
    }
    var launch =
        new Launch(
            operands(step.inputs()), operands(step.outputs()), operand(step.workspace()), team);
    try {
      step.kernel().run(launch);
    } catch (RuntimeException e) {
      throw step.name().equals(plan.name())
          ? e
          : new HadronException(step.name() + ": " + e.getMessage(), e);
    }
  }

  private List<Operand> operands(List<Place> places) {
    var operands = new ArrayList<Operand>(places.size());
    for (int i = 0; i < places.size(); i++) {
      operands.add(operand(places.get(i)));
    }
    return operands;
  }

  private Operand operand(Place place) {
    boolean isInMissingArena = place.slot() == slots.length - 1 && plan.arenaBytes() == 0;
    return isInMissingArena
        ? Operand.EMPTY
        : new Operand(slots[place.slot()].buffer(), offsets[place.slot()] + place.offset());
  }

  @Override
  protected void release() {
    held.forEach(Storage::release);
  }
}
