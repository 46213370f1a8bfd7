# What `meson install` puts in place beside the programs.
datadir = get_option('datadir')

install_data('systemd/ktabled.service', 'systemd/ktabled-snapshot@.service',
             'systemd/ktabled-snapshot@.timer', install_dir: 'lib/systemd/system')
install_data('systemd/sysusers.conf', rename: 'ktabled.conf', install_dir: 'lib/sysusers.d')
install_data('systemd/tmpfiles.conf', rename: 'ktabled.conf', install_dir: 'lib/tmpfiles.d')
install_data('systemd/ktabled.ini', 'monitoring/alerts.yml', 'monitoring/dashboard.json',
             install_dir: datadir / 'ktabled')
foreach program : ['ktable', 'ktabled']
  install_data('completion.sh', rename: program,
               install_dir: datadir / 'bash-completion/completions')
endforeach
install_subdir('../docs', strip_directory: true, install_dir: datadir / 'doc/ktabled')
