/** Training on several machines, through Open MPI. */
module dev.hadron.distributed {
  requires dev.hadron.gluon;

  provides dev.hadron.gluon.internal.transport.Transport.Provider with
      dev.hadron.distributed.internal.MpiProvider;
}
