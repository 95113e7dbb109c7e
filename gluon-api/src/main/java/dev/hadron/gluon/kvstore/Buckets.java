package dev.hadron.gluon.kvstore;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.engine.Task;
import dev.hadron.engine.Variable;
import dev.hadron.gluon.internal.transport.Transport;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.memory.HostBuffer;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.runtime.HostAccess;
import dev.hadron.internal.runtime.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Sends arrays to the other ranks in buckets, since each message has a cost of its own. */
final class Buckets {
  /**
   * Large enough to hide that cost, and small enough to leave while later gradients are being
   * computed.
   */
  private static final long BUCKET_BYTES = 4 << 20;

  /** Arrays of one type that count as their sum, under the name that the ranks know them by. */
  record Item(String key, List<NDArray> terms) {
    TensorType type() {
      return Handles.type(terms.getFirst());
    }
  }

  @FunctionalInterface
  private interface Collective {
    void call(Transport transport, MemorySegment bucket);
  }

  private Buckets() {}

  /** Returns each item's sum over the ranks, on the CPU and in the type of its arithmetic. */
  static List<NDArray> sum(Channel channel, List<Item> items) {
    var sums = new ArrayList<NDArray>();
    while (sums.size() < items.size()) {
      List<Item> rest = items.subList(sums.size(), items.size());
      DType dtype = Expr.arithmeticType(rest.getFirst().type().dtype());
      int count = 0;
      for (long bytes = 0;
          bytes < BUCKET_BYTES
              && count < rest.size()
              && Expr.arithmeticType(rest.get(count).type().dtype()) == dtype;
          count++) {
        bytes += rest.get(count).type().size() * dtype.bytes();
      }
      sums.addAll(
          send(
              channel,
              "sum",
              rest.subList(0, count),
              dtype,
              (transport, bucket) -> transport.sum(bucket, dtype)));
    }
    return sums;
  }

  /** Returns rank 0's values, on the CPU. */
  static NDArray broadcast(Channel channel, Item item) {
    return send(channel, "broadcast", List.of(item), item.type().dtype(), Transport::broadcast)
        .getFirst();
  }

  /**
   * A task fills the bucket, and not an operator, which would wait on the lane behind the whole
   * backward pass.
   */
  private static List<NDArray> send(
      Channel channel, String verb, List<Item> items, DType dtype, Collective collective) {
    List<List<Tensor>> sources =
        items.stream()
            .map(
                item ->
                    item.terms.stream()
                        .map(term -> Handles.borrow(verb, term, tensor -> tensor))
                        .toList())
            .toList();
    long[] sizes = items.stream().mapToLong(item -> item.type().size()).toArray();
    var type = new TensorType(dtype, Shape.of(LongStream.of(sizes).sum()));
    Tensor storage = Tensor.allocate(type, Context.cpu());
    NDArray bucket = Handles.wrap(storage);
    MemorySegment memory =
        ((HostBuffer) storage.storage().buffer()).segment().asSlice(0, type.bytes());
    Task filling =
        Task.of("KVStore.pack", () -> fill(memory, dtype, sources))
            .reads(
                items.stream()
                    .flatMap(item -> item.terms.stream())
                    .map(NDArray::variable)
                    .toArray(Variable[]::new))
            .overwrites(bucket.variable());
    List<String> lines =
        items.stream()
            .map(item -> "the " + verb + " of '" + item.key + "', " + item.type())
            .toList();
    channel.queue(
        "KVStore." + verb,
        lines,
        filling,
        bucket.variable(),
        transport -> collective.call(transport, memory));
    List<NDArray> parts = bucket.split(sizes, 0);
    return IntStream.range(0, parts.size())
        .mapToObj(i -> Views.reshape(parts.get(i), items.get(i).type().shape()))
        .toList();
  }

  private static void fill(MemorySegment bucket, DType dtype, List<List<Tensor>> sources) {
    long offset = 0;
    for (List<Tensor> terms : sources) {
      MemorySegment total = bucket.asSlice(offset, terms.getFirst().type().with(dtype).bytes());
      HostAccess.readBytes(terms.getFirst(), dtype, total::copyFrom);
      terms.stream()
          .skip(1)
          .forEach(term -> HostAccess.readBytes(term, dtype, bytes -> add(total, bytes, dtype)));
      offset += total.byteSize();
    }
  }

  private static void add(MemorySegment total, MemorySegment term, DType dtype) {
    for (long at = 0; at < total.byteSize(); at += dtype.bytes()) {
      switch (dtype) {
        case FLOAT32 ->
            total.set(JAVA_FLOAT, at, total.get(JAVA_FLOAT, at) + term.get(JAVA_FLOAT, at));
        case FLOAT64 ->
            total.set(JAVA_DOUBLE, at, total.get(JAVA_DOUBLE, at) + term.get(JAVA_DOUBLE, at));
        default -> total.set(JAVA_LONG, at, total.get(JAVA_LONG, at) + term.get(JAVA_LONG, at));
      }
    }
  }
}
