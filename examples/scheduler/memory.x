/* Put your chip's memory here. The tests load the examples straight into the virtual Pico. */
MEMORY
{
  FLASH : ORIGIN = 0x10000000, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 16K
}
