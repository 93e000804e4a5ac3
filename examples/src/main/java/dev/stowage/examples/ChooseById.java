package dev.stowage.examples;

import dev.stowage.core.ContainerManager;
import java.util.List;

/** Picks policies by id: two built-ins, and one that another jar on the class path provides. */
public final class ChooseById {
  private ChooseById() {}

  public static void main(String[] args) {
    var manager = new ContainerManager(List.of("mA,8,16000", "mB,8,8000", "mC,4,32000"));
    String web = manager.assignMachine(0, "web", "nginx", 2, 2000); // mA: most free CPU
    String db = manager.assignMachine(1, "db", "postgres", 2, 9000); // mC: most free memory
    manager.stop("web");

    String cache = manager.assignMachine(100, "cache", "redis", 1, 4000); // mB: least memory left
    System.out.println(String.join(" ", web, db, cache));
  }
}
