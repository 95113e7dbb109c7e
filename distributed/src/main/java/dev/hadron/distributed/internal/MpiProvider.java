package dev.hadron.distributed.internal;

import dev.hadron.HadronException;
import dev.hadron.gluon.internal.transport.Transport;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Joins the job that started this process. */
public final class MpiProvider implements Transport.Provider {
  /**
   * The JVM handles these signals in its normal work, and has allocated memory long before MPI
   * could watch that.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "OMPI_MCA_opal_signal", "",
          "UCX_ERROR_SIGNALS", "",
          "IPATH_NO_BACKTRACE", "1",
          "HFI_NO_BACKTRACE", "1",
          "OMPI_MCA_memory", "^patcher",
          // A rank that waits shares its cores with its own kernels.
          "OMPI_MCA_mpi_yield_when_idle", "1");

  private static final AtomicBoolean HAS_JOINED = new AtomicBoolean();

  /** For {@link java.util.ServiceLoader}. */
  public MpiProvider() {}

  /**
   * A process that is alone never starts MPI, which would end it if it found no launcher of its
   * own.
   */
  @Override
  public Optional<Transport> open() {
    var mpi = new OpenMpi(OpenMpi.LIBRARY);
    if (System.getenv("OMPI_COMM_WORLD_SIZE") == null && System.getenv("PMIX_RANK") == null) {
      if (Stream.of("PMI_SIZE", "SLURM_STEP_NUM_TASKS")
          .map(System::getenv)
          .anyMatch(size -> size != null && !size.equals("1"))) {
        throw new HadronException(
            "This job's launcher is not Open MPI's, so each process would train alone. Start it"
                + " with Open MPI's mpirun, or srun --mpi=pmix.",
            null);
      }
      return Optional.empty();
    }
    if (HAS_JOINED.getAndSet(true)) {
      throw new IllegalStateException(
          "KVStore.mpi: a process can join its job only once. Share the one store.");
    }
    DEFAULTS.forEach(mpi::setDefault);
    return Optional.of(new MpiTransport(mpi));
  }
}
