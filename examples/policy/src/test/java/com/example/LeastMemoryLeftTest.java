package com.example;

import dev.stowage.testkit.PolicyContract;
import dev.stowage.testkit.PolicyVerifier;

class LeastMemoryLeftTest extends PolicyContract {
  @Override
  protected PolicyVerifier verifier() {
    return PolicyVerifier.of(LeastMemoryLeft::new);
  }
}
