package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Group;
import net.jqwik.api.PropertyDefaults;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every built-in keeps the contract that outside policies are held to. */
class BuiltInContractTest {
  @PropertyDefaults(tries = 30)
  abstract static class BuiltIn extends PolicyContract {
    private final String name;

    BuiltIn(String name) {
      this.name = name;
    }

    @Override
    protected PolicyVerifier verifier() {
      return PolicyVerifier.of(Policies.discover().get(name));
    }
  }

  @Group
  @SuppressWarnings("ClassCanBeStatic") // jqwik wants groups to be inner classes.
  class Binpack extends BuiltIn {
    Binpack() {
      super("binpack");
    }
  }

  static List<PolicyInfo> builtIns() {
    return Policies.discover().list();
  }

  @ParameterizedTest
  @MethodSource("builtIns")
  void keepsEveryRule(PolicyInfo policy) {
    int tries = 20 * Integer.getInteger("stowage.scale", 1);
    AtomicInteger passed = new AtomicInteger();
    PolicyVerifier.of(policy).onProgress(passed::set).check(tries, 1);
    assertThat(passed).hasValue(tries);
  }
}
