graft_add_folders()
