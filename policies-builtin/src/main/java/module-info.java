/** The shipped policies. Nothing is exported: they are chosen by id or name. */
module dev.stowage.policies.builtin {
  requires static com.google.auto.service;
  requires dev.stowage.spi;

  provides dev.stowage.spi.PlacementPolicy with
      dev.stowage.policies.builtin.MostFreeCpu,
      dev.stowage.policies.builtin.MostFreeMemory,
      dev.stowage.policies.builtin.Binpack,
      dev.stowage.policies.builtin.FewestContainers,
      dev.stowage.policies.builtin.SeededRandom,
      dev.stowage.policies.builtin.KubernetesProfile,
      dev.stowage.policies.builtin.FragmentationGradient,
      dev.stowage.policies.builtin.Tight,
      dev.stowage.policies.builtin.LeastLoaded,
      dev.stowage.policies.builtin.Cheapest;
}
