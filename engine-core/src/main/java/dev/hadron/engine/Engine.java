package dev.hadron.engine;

import static java.util.Objects.requireNonNull;

import dev.hadron.engine.event.EngineListener;
import dev.hadron.internal.engine.Access;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Scheduler;

/**
 * Runs operators and tasks in the background, with the results of running them in push order. For
 * each variable, readers run together and a writer runs alone; independent tasks run side by side.
 *
 * <p>With {@code -Dhadron.engine=naive}, each task ends before its push returns, which helps in a
 * debugger. All methods are thread-safe. An interrupted wait throws {@link
 * dev.hadron.HadronException} and keeps the thread's interrupt flag.
 */
public final class Engine {
  private static final Engine INSTANCE = new Engine();

  /** Ends a bulk. Only Hadron implements it. */
  public interface Bulk extends AutoCloseable {
    /** Hands over the tasks that are still held. */
    @Override
    void close();
  }

  private Engine() {}

  /** Returns the engine. */
  public static Engine get() {
    return INSTANCE;
  }

  /** Queues a task. Blocks while too much work is in flight, unless it is called from a task. */
  public void push(Task task) {
    Scheduler.get().push(task.toJob());
  }

  /**
   * Waits for the tasks pushed so far that write the variable.
   *
   * @throws dev.hadron.TaskFailedException if it has failed, each time until it is overwritten
   */
  public void waitToRead(Variable variable) {
    Scheduler.get().access(requireNonNull(variable, "variable"), Access.READ, () -> {});
  }

  /**
   * Waits for all work pushed so far, by any thread.
   *
   * @throws dev.hadron.TaskFailedException for the failures that no read or wait has thrown yet:
   *     the oldest, with the others suppressed
   */
  public void waitAll() {
    Scheduler.get().waitAll();
  }

  /**
   * Until the result is closed, hands this thread's tasks to the workers {@code size} at a time,
   * which saves waking a worker for each. Results do not change, and any wait hands over at once.
   */
  public Bulk bulk(int size) {
    if (size < 1) {
      throw new IllegalArgumentException("bulk: the size must be at least 1, but it is " + size);
    }
    return Scheduler.get().openBulk(size)::run;
  }

  /** Returns whether this is the naive engine. */
  public boolean isNaive() {
    return Scheduler.get().isNaive();
  }

  /** Makes a listener hear what begins from now on. */
  public void addListener(EngineListener listener) {
    Listeners.add(requireNonNull(listener, "listener"));
  }

  /** Removes a listener. It still hears the end of the activities that it heard begin. */
  public void removeListener(EngineListener listener) {
    Listeners.remove(listener);
  }
}
