package dev.hadron.distributed.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.hadron.DType;
import dev.hadron.HadronException;
import dev.hadron.gluon.internal.transport.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The collectives of MPI's world. */
final class MpiTransport implements Transport {
  /** Any thread may call, one at a time. */
  private static final int THREAD_SERIALIZED = 2;

  private static final MemorySegment IN_PLACE = MemorySegment.ofAddress(1);

  /** MPI counts in 32 bits, so longer messages go in pieces. */
  private static final long PIECE_BYTES = 1 << 30;

  private final OpenMpi mpi;
  private final MemorySegment world;
  private final MemorySegment bytes;
  private final int rank;
  private final int size;

  MpiTransport(OpenMpi mpi) {
    this.mpi = mpi;
    world = mpi.handle("ompi_mpi_comm_world");
    bytes = mpi.handle("ompi_mpi_byte");
    if (ask("MPI_Init_thread", MemorySegment.NULL, MemorySegment.NULL, THREAD_SERIALIZED)
        < THREAD_SERIALIZED) {
      throw new HadronException(
          "This Open MPI was built without support for threads. Install one that has it.", null);
    }
    mpi.call("MPI_Comm_set_errhandler", world, mpi.handle("ompi_mpi_errors_return"));
    rank = ask("MPI_Comm_rank", world);
    size = ask("MPI_Comm_size", world);
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public void sum(MemorySegment elements, DType dtype) {
    MemorySegment type =
        mpi.handle(
            switch (dtype) {
              case FLOAT32 -> "ompi_mpi_float";
              case FLOAT64 -> "ompi_mpi_double";
              case INT64 -> "ompi_mpi_int64_t";
              default -> throw new IllegalArgumentException(dtype + " is not summed as it is");
            });
    inPieces(
        elements,
        piece ->
            mpi.call(
                "MPI_Allreduce",
                IN_PLACE,
                piece,
                (int) piece.byteSize() / dtype.bytes(),
                type,
                mpi.handle("ompi_mpi_op_sum"),
                world));
  }

  @Override
  public void broadcast(MemorySegment contents) {
    inPieces(
        contents, piece -> mpi.call("MPI_Bcast", piece, (int) piece.byteSize(), bytes, 0, world));
  }

  @Override
  public void gather(MemorySegment own, MemorySegment all) {
    if (own.byteSize() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "at most 2 GiB can be gathered from each rank, but one has " + own.byteSize() + " bytes");
    }
    int count = (int) own.byteSize();
    mpi.call(
        "MPI_Allgather",
        own,
        count,
        bytes,
        all.asSlice(0, (long) count * size),
        count,
        bytes,
        world);
  }

  @Override
  public void close() {
    mpi.call("MPI_Finalize");
  }

  /** Calls a function whose last argument receives an int. */
  private int ask(String name, Object... arguments) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment answer = arena.allocate(JAVA_INT);
      mpi.call(name, Stream.concat(Stream.of(arguments), Stream.of(answer)).toArray());
      return answer.get(JAVA_INT, 0);
    }
  }

  private static void inPieces(MemorySegment memory, Consumer<MemorySegment> call) {
    for (long done = 0; done < memory.byteSize(); done += PIECE_BYTES) {
      call.accept(memory.asSlice(done, Math.min(PIECE_BYTES, memory.byteSize() - done)));
    }
  }
}
