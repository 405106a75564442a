halcone_find_sources(sources)
add_library(halcone_instances STATIC ${sources})
halcone_configure(halcone_instances)
target_link_libraries(halcone_instances PUBLIC halcone_solver PRIVATE fmt::fmt)
# Fused multiply-adds would give a seed a different problem on each kind of processor.
target_compile_options(halcone_instances PRIVATE -ffp-contract=off)
