package dev.hadron.gluon.kvstore;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hadron.HadronException;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.engine.Variable;
import dev.hadron.gluon.internal.transport.Transport;
import dev.hadron.internal.engine.Access;
import dev.hadron.internal.engine.Scheduler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/*
 * Order:     every call to the transport holds one engine variable, so they run in the order in which
 *            the program made them, whichever gradient is ready first.
 * Agreement: before each one, the ranks compare a digest of what they are about to do, and closing is
 *            such a call too. So ranks that differ get an error, and never wait for each other.
 * Failure:   a rank whose values have failed still takes part, and says so. All then fail alike, and
 *            can go on. After a disagreement they are out of step, and every later call throws.
 */
/** A store's way to the other ranks. */
final class Channel {
  private static final int HEADER_WORDS = 2;

  private final Transport transport;
  private final Variable turn = new Variable();

  /** Guarded by the turn. */
  private @Nullable String disagreement;

  Channel(Transport transport) {
    this.transport = transport;
  }

  int rank() {
    return transport.rank();
  }

  int size() {
    return transport.size();
  }

  /**
   * Queues a call on the array that {@code filling} writes.
   *
   * @param lines say what the call is, for the ranks to compare
   */
  void queue(
      String name, List<String> lines, Task filling, Variable array, Consumer<Transport> call) {
    var isFilled = new AtomicBoolean();
    Engine.get().push(filling);
    Engine.get().push(Task.of(name + ":check", () -> isFilled.set(true)).reads(array));
    // To overwrite is to run even after a failure.
    Engine.get()
        .push(
            Task.of(
                    name,
                    () -> {
                      agree(
                          lines,
                          isFilled.get()
                              ? ""
                              : "it could not compute its part of " + lines.getFirst());
                      call.accept(transport);
                    })
                .overwrites(array, turn));
  }

  /**
   * Waits for the queued calls, and returns each rank's bytes.
   *
   * @param problem what has gone wrong on this rank, if anything. All ranks then throw.
   */
  List<MemorySegment> gather(String line, MemorySegment own, String problem) {
    var all = new ArrayList<MemorySegment>();
    inTurn(
        () -> {
          agree(List.of(line), problem);
          all.addAll(swapBytes(own));
        });
    return all;
  }

  void close() {
    inTurn(
        () -> {
          try (transport) {
            if (disagreement == null) {
              agree(List.of("the closing of the store"), "");
            }
          }
        });
  }

  private void inTurn(Runnable calls) {
    Scheduler.get().access("waitForRanks", turn, Access.OVERWRITE, calls);
  }

  private void agree(List<String> lines, String problem) {
    if (disagreement != null) {
      throw new HadronException(disagreement, null);
    }
    String text = String.join("\0", lines);
    var digest = new CRC32C();
    digest.update(text.getBytes(StandardCharsets.UTF_8));
    long[] headers = swapWords(digest.getValue(), problem.length());
    if (IntStream.range(0, size()).anyMatch(rank -> headers[HEADER_WORDS * rank] != headers[0])) {
      disagreement =
          firstDifference(
              swapText(text).stream().map(each -> List.of(each.split("\0", -1))).toList());
      throw new HadronException(disagreement, null);
    }
    for (int rank = 0; rank < size(); rank++) {
      if (headers[HEADER_WORDS * rank + 1] > 0) {
        var cause = new HadronException(swapText(problem).get(rank), null);
        throw new TaskFailedException("rank " + rank + " failed: " + cause.getMessage(), cause);
      }
    }
  }

  private static String firstDifference(List<List<String>> lines) {
    List<String> first = lines.getFirst();
    int rank =
        IntStream.range(1, lines.size())
            .filter(each -> !lines.get(each).equals(first))
            .findFirst()
            .orElseThrow();
    List<String> other = lines.get(rank);
    int at = Arrays.mismatch(first.toArray(), other.toArray());
    return "the ranks disagree: rank 0 is at "
        + lineAt(first, at)
        + ", but rank "
        + rank
        + " is at "
        + lineAt(other, at)
        + ". All need the same model, and must make the same calls in the same order.";
  }

  private static String lineAt(List<String> lines, int at) {
    return at < lines.size() ? lines.get(at) : "the end of its arrays";
  }

  private List<String> swapText(String own) {
    return swapBytes(MemorySegment.ofArray(own.getBytes(StandardCharsets.UTF_8))).stream()
        .map(bytes -> new String(bytes.toArray(JAVA_BYTE), StandardCharsets.UTF_8))
        .toList();
  }

  /**
   * The ranks' lengths may differ, so each is padded to the longest. The results are on the heap.
   */
  private List<MemorySegment> swapBytes(MemorySegment own) {
    long[] lengths = swapWords(own.byteSize());
    long longest = LongStream.of(lengths).max().orElseThrow();
    MemorySegment all = swapPadded(own, longest);
    return IntStream.range(0, size())
        .mapToObj(rank -> all.asSlice(rank * longest, lengths[rank]))
        .toList();
  }

  private long[] swapWords(long... own) {
    return swapPadded(MemorySegment.ofArray(own), (long) own.length * Long.BYTES)
        .toArray(JAVA_LONG);
  }

  private MemorySegment swapPadded(MemorySegment own, long bytes) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment all = arena.allocate(bytes * size());
      transport.gather(arena.allocate(bytes).copyFrom(own), all);
      return MemorySegment.ofArray(
              new long[Math.toIntExact(Math.ceilDiv(all.byteSize(), Long.BYTES))])
          .copyFrom(all);
    }
  }
}
