from torch import nn

from training.engine.early_stopping import EarlyStopping


def test_patience_follows_the_loss_and_the_kept_epoch_follows_accuracy():
    network = nn.Linear(1, 1)
    stopping = EarlyStopping(network, patience=2)
    stops = []
    for epoch, (loss, accuracy) in enumerate([(1.0, 0.5), (1.2, 0.9), (0.8, 0.7), (0.9, 0.9), (0.95, 0.9)]):
        nn.init.constant_(network.bias, epoch)
        stopping.record(loss, accuracy)
        stops.append(stopping.out_of_patience)
    stopping.restore_best()
    assert stops == [False, False, False, False, True]
    assert network.bias.item() == 3
