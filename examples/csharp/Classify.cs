// Draws a square, and asks the model in examples/shapes what it sees.
//
//   tfaot examples/shapes/model.pb --emit=shared -o libshapes.so
//   mcs -unsafe examples/csharp/Classify.cs -out:Classify.exe && mono Classify.exe
//
// On Windows, the library is shapes.dll, from --os=windows.

using System;
using System.Globalization;
using System.Runtime.InteropServices;

static unsafe class Classify
{
    const int Size = 32, Colours = 3, Float32 = 1;
    static readonly string[] Names = { "circle", "square", "triangle", "cross" };

    [StructLayout(LayoutKind.Sequential)]
    struct Tensor
    {
        public IntPtr Name;
        public int Type;
        public UIntPtr Rank;
        public long* Shape;
        public void* Data;
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Memory
    {
        public void* Data;
        public UIntPtr Bytes;
    }

    [DllImport("shapes", CallingConvention = CallingConvention.Cdecl)]
    static extern int shapes_session_open(IntPtr options, out IntPtr session);

    [DllImport("shapes", CallingConvention = CallingConvention.Cdecl)]
    static extern int shapes_session_run_into(IntPtr session, UIntPtr signature, ref Tensor inputs,
        UIntPtr inputCount, ref Memory outputs, UIntPtr outputCount);

    // As a string, the marshaller would try to free it.
    [DllImport("shapes", CallingConvention = CallingConvention.Cdecl)]
    static extern IntPtr shapes_session_error(IntPtr session);

    [DllImport("shapes", CallingConvention = CallingConvention.Cdecl)]
    static extern void shapes_session_close(IntPtr session);

    static float[,,] DrawSquare()
    {
        var photo = new float[Size, Size, Colours];
        for (int y = 8; y < 24; ++y)
            for (int x = 8; x < 24; ++x)
                for (int colour = 0; colour < Colours; ++colour)
                    photo[y, x, colour] = 0.75f;
        return photo;
    }

    static int Run(IntPtr session, float[,,] photo, float[] probabilities)
    {
        fixed (long* shape = new long[] { 1, Size, Size, Colours })
        // Built by mcs, `pixels = photo` points before the first element under .NET.
        fixed (float* pixels = &photo[0, 0, 0], results = probabilities)
        {
            var input = new Tensor { Type = Float32, Rank = (UIntPtr)4, Shape = shape, Data = pixels };
            var output = new Memory { Data = results, Bytes = (UIntPtr)(probabilities.Length * sizeof(float)) };
            return shapes_session_run_into(session, UIntPtr.Zero, ref input, (UIntPtr)1, ref output, (UIntPtr)1);
        }
    }

    static int Main()
    {
        var probabilities = new float[Names.Length];
        IntPtr session;
        int status = shapes_session_open(IntPtr.Zero, out session);
        if (status == 0)
            status = Run(session, DrawSquare(), probabilities);
        if (status != 0)
            Console.Error.WriteLine("error: " + Marshal.PtrToStringAnsi(shapes_session_error(session)));
        else
            for (int kind = 0; kind < Names.Length; ++kind)
                Console.WriteLine(Names[kind] + " " + probabilities[kind].ToString("F6", CultureInfo.InvariantCulture));
        shapes_session_close(session);
        return status;
    }
}
