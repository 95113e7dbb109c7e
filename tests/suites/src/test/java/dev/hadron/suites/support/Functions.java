package dev.hadron.suites.support;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.Allocation;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.gluon.Block;
import dev.hadron.profiler.internal.trace.Exit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Wraps functions as blocks, and watches what the engine runs. */
public final class Functions {
  private Functions() {}

  /** Returns a block without parameters. */
  public static <I, O> Block<I, O> block(boolean hybridized, Function<I, O> forward) {
    var block =
        new Block<I, O>() {
          @Override
          protected O forward(I input) {
            return forward.apply(input);
          }
        };
    block.hybridize(hybridized);
    return block;
  }

  /** Calls an operator by name, and returns its first output. */
  public static NDArray call(String name, Map<String, String> attributes, NDArray... inputs) {
    return Operators.invoke(name, attributes, List.of(inputs)).getFirst();
  }

  /** Returns the activities of one kind that {@code work} causes. */
  public static List<Activity> activities(Activity.Kind kind, Runnable work) {
    var heard = new CopyOnWriteArrayList<Activity>();
    EngineListener listener =
        activity -> activity.kind() == kind ? () -> heard.add(activity) : null;
    Engine.get().waitAll();
    Engine.get().addListener(listener);
    try {
      work.run();
      Engine.get().waitAll();
    } finally {
      Engine.get().removeListener(listener);
    }
    return heard;
  }

  /** Returns the size in bytes of each piece of storage that {@code work} takes. */
  public static List<Long> allocations(Runnable work) {
    var sizes = new CopyOnWriteArrayList<Long>();
    var listener =
        new EngineListener() {
          @Override
          public @Nullable Exit onEnter(Activity activity) {
            return null;
          }

          @Override
          public void onAllocate(Allocation allocation) {
            sizes.add(allocation.requestedBytes());
          }
        };
    Engine.get().addListener(listener);
    try {
      work.run();
    } finally {
      Engine.get().removeListener(listener);
    }
    return sizes;
  }

  public static long liveBytes() {
    Engine.get().waitAll();
    return Memory.stats(Context.cpu()).liveBytes();
  }

  /** Runs a function on several platform threads that start together, and returns their results. */
  public static <T> List<T> onThreads(int count, IntFunction<T> work) {
    return onThreads(count, Thread.ofPlatform(), work);
  }

  public static <T> List<T> onThreads(int count, Thread.Builder threads, IntFunction<T> work) {
    var start = new CyclicBarrier(count);
    return IntStream.range(0, count)
        .mapToObj(
            thread ->
                CompletableFuture.supplyAsync(
                    () -> {
                      assertDoesNotThrow(() -> start.await());
                      return work.apply(thread);
                    },
                    threads::start))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }
}
