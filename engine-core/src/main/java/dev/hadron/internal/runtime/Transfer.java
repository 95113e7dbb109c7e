package dev.hadron.internal.runtime;

import dev.hadron.Context;
import dev.hadron.internal.engine.Access;
import dev.hadron.internal.engine.Job;
import dev.hadron.internal.engine.Role;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.internal.engine.event.TaskRun;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.memory.Purpose;
import org.jspecify.annotations.Nullable;

/** Copies a tensor to another device, on a copy worker. */
public final class Transfer extends Job {
  private final Tensor source;
  private final Tensor target;

  private Transfer(Tensor source, Tensor target) {
    super("copy to " + target.context(), mover(source, target), Role.COPY);
    this.source = source.retain();
    this.target = target.retain();
    use(source.storage().variable(), Access.READ);
    use(target.storage().variable(), Access.OVERWRITE);
  }

  /** Returns a copy on the device, whose strides are the source's if those leave no gaps. */
  public static Tensor to(Context context, Tensor source, Executor executor) {
    Tensor dense = source.layout().isDense() ? source.retain() : executor.compactCopy(source);
    try {
      var target =
          new Tensor(
              Devices.pool(context).allocate(dense.type().bytes(), Purpose.ofResult("to")),
              dense.layout(),
              0);
      try {
        Scheduler.get().push(new Transfer(dense, target));
        return target.retain();
      } finally {
        target.release();
      }
    } finally {
      dense.release();
    }
  }

  /** Only a GPU's back end can address its memory. */
  private static Context mover(Tensor source, Tensor target) {
    return source.context().isGpu() ? source.context() : target.context();
  }

  @Override
  protected long reservedBytes() {
    return target.storage().requestedBytes();
  }

  @Override
  protected void run(boolean onWorker, @Nullable TaskRun heard) {
    TensorType type = source.type();
    long offset = type.size() == 0 ? 0 : source.offset() * type.dtype().bytes();
    Devices.device(mover(source, target))
        .copy(source.storage().buffer(), offset, target.storage().buffer(), 0, type.bytes());
  }

  @Override
  protected void release() {
    source.release();
    target.release();
  }
}
