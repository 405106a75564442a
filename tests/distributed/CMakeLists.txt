if(NOT HALCONE_MPI)
  add_test(NAME "distributed: needs -DHALCONE_MPI=ON" COMMAND sh -c "exit 77")
  set_tests_properties("distributed: needs -DHALCONE_MPI=ON" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# Open MPI's settings for more ranks than cores, in a container.
set(launcher_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)
add_subdirectory(library)
add_subdirectory(command)
