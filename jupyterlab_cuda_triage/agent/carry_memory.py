"""Moves the memory of arrays and tensors straight to and from the file, outside the pickles."""

from __future__ import annotations

import ctypes
import sys
from typing import Any, BinaryIO, Callable, Iterator

from .carry_losses import OnGpu, Unread
from .carry_progress import Progress

CHUNK = 16 * 2**20
# In the place of a device: the region's owner is a function that makes its bytes, record by record.
STREAMED = "streamed"
_ALIGNMENT = 64
_WRITABLE = 0x200
_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


def _at(address: int, size: int) -> memoryview:
    """A ctypes array would do, but each size of one is a new class."""
    view: memoryview = _view(address, size, _WRITABLE)
    return view


class Region:
    """Memory that is to be saved. `owner` keeps it alive until then."""

    def __init__(self, owner: Any, address: int, size: int, device: str = "cpu") -> None:
        self.owner, self.address, self.size, self.device = owner, address, size, device
        self.key = (device, address, size)
        self.index = 0
        # The first variable that was seen to hold it.
        self.name: str | None = None


def _overlapping(regions: list[Region]) -> list[list[Region]]:
    """Groups the regions that share memory, as after `torch.from_numpy`, by their address."""
    groups: list[list[Region]] = []
    apart, end = [], 0
    for region in sorted(regions, key=lambda region: region.address):
        if region.device != "cpu" or not region.size:
            apart.append([region])
            continue
        if region.address >= end:
            groups.append([])
        groups[-1].append(region)
        end = max(end, region.address + region.size)
    # In the order in which they will be read.
    return sorted(groups + apart, key=lambda group: min(region.index for region in group))


def _chunks(group: list[Region], size: int) -> Iterator[Any]:
    first = group[0]
    if first.device == STREAMED:
        for record in first.owner():
            yield len(record).to_bytes(8, "big") + record
        return
    for start in range(0, size, CHUNK):
        length = min(CHUNK, size - start)
        if first.device == "cpu":
            yield _at(first.address + start, length)
            continue
        torch = sys.modules["torch"]
        try:
            with torch._C.DisableTorchFunction():
                whole = torch.empty(0, dtype=torch.uint8, device=first.device).set_(first.owner)
                copy = whole[start : start + length].cpu()
                address = copy.data_ptr()
        except Exception as error:
            raise OnGpu from error
        yield _at(address, length)


def write(file: BinaryIO, regions: list[Region], progress: Progress) -> list[Any]:
    """Gives each region's place in the file, or None where the GPU could not be read."""
    places: list[Any] = [None] * len(regions)
    end = file.tell()
    for group in _overlapping(regions):
        start, first = end, group[0].address
        size = max(region.address + region.size for region in group) - first
        progress.name = group[0].name
        try:
            for chunk in _chunks(group, size):
                end += file.write(chunk)
                progress.done += len(chunk)
        except OnGpu:
            continue
        block = [start, size, first % _ALIGNMENT] if len(group) > 1 else None
        for region in group:
            length = region.size if block else end - start
            places[region.index] = [start + region.address - first, length, region.device, block]
    return places


class Piece:
    """A region in the file. Unless it is `shared`, whoever needs it reads it into new memory."""

    def __init__(self, reader: Reader, start: int, size: int, device: str) -> None:
        self.reader, self.start, self.size, self.device = reader, start, size, device
        self.shared: memoryview | None = None
        self.moved_to_cpu = False
        self._made: Any = None

    def read_into(self, address: int) -> None:
        self.reader.read(self.start, self.size, address)

    def records(self) -> Iterator[bytes]:
        return self.reader.records(self.start, self.size)

    def once(self, make: Callable[[Piece], Any]) -> Any:
        if self._made is None:
            self._made = make(self)
        return self._made


class Reader:
    def __init__(
        self, file: BinaryIO, places: list[Any], wanted: set[int], progress: Progress
    ) -> None:
        self._file: Any = file
        self._places, self._wanted, self._progress = places, wanted, progress
        self._blocks: dict[int, memoryview] = {}
        self.has_room: dict[str, bool] = {}

    def size(self, device: str | None = None) -> int:
        places = filter(None, (self._places[index] for index in self._wanted))
        return sum(place[1] for place in places if device in (None, place[2]))

    def read(self, start: int, size: int, address: int) -> None:
        self._file.seek(start)
        for done in range(0, size, CHUNK):
            length = min(CHUNK, size - done)
            if self._file.readinto(_at(address + done, length)) != length:
                raise EOFError("The file of variables is cut short.")
            self._progress.done += length

    def records(self, start: int, size: int) -> Iterator[bytes]:
        self._file.seek(start)
        while self._file.tell() < start + size:
            record = self._file.read(int.from_bytes(self._file.read(8), "big"))
            self._progress.done += len(record)
            yield record

    def _block(self, start: int, size: int, misalignment: int) -> memoryview:
        if start not in self._blocks:
            numpy, room = sys.modules.get("numpy"), size + _ALIGNMENT
            memory = memoryview(numpy.empty(room, "uint8") if numpy else bytearray(room))
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            # Vectorised code can round differently at another alignment.
            skipped = (misalignment - address) % _ALIGNMENT
            self.read(start, size, address + skipped)
            self._blocks[start] = memory[skipped:]
        return self._blocks[start]

    def piece(self, index: int) -> Piece:
        if index not in self._wanted:
            raise Unread
        if self._places[index] is None:
            raise OnGpu
        start, size, device, block = self._places[index]
        piece = Piece(self, start, size, device)
        if block:
            piece.shared = self._block(*block)[start - block[0] :][:size]
        return piece
