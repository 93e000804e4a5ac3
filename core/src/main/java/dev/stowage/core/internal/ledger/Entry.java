package dev.stowage.core.internal.ledger;

/** A name's place in the ledger: its current record, and where its machine lists it. */
public final class Entry {
  ContainerRecord container;
  MachineState machine;
  int position;

  Entry(ContainerRecord container, MachineState machine) {
    this.container = container;
    this.machine = machine;
  }

  public ContainerRecord container() {
    return container;
  }

  public MachineState machine() {
    return machine;
  }
}
