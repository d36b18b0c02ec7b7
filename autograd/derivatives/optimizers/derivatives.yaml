# The derivatives of ATen/native/optimizers. ../README.md explains the fields.

- no_gradient: >
    _amp_update_scale_
